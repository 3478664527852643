package syzdiff.app.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.CharMatcher;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.result.Provenance;
import syzdiff.app.result.RunResult;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** Posts a result to a Patchwork server, as a check on each patch. */
public final class Patchwork {
  public static final String TOKEN_VARIABLE = PatchworkApi.TOKEN_VARIABLE;
  private static final Logger log = LoggerFactory.getLogger(Patchwork.class);
  private static final Pattern PATCH_URL = Pattern.compile("(.*)/patches/(\\d{1,18})(/checks)?/*");

  /** A server that does not know the filter answers with every patch that it has. */
  private static final int LOOKUP_PAGES = 3;

  private final PatchworkApi api;
  private final OptionalLong onlyPatch;

  /**
   * Checks the form of the settings. Nothing is sent yet.
   *
   * @param url the server, its API root, or one patch in the API
   */
  public Patchwork(URI url, @Nullable String token) {
    Matcher patch = PATCH_URL.matcher(url.toString());
    boolean one = patch.matches();
    this.api =
        new PatchworkApi(one ? URI.create(patch.group(1)) : url, PatchworkApi.checkedToken(token));
    this.onlyPatch = one ? OptionalLong.of(Long.parseLong(patch.group(2))) : OptionalLong.empty();
  }

  /** Fails if the server refuses the token. A server that is down may be back after the run. */
  @Internal
  public void verifyToken() throws InterruptedException {
    try {
      api.verifyToken();
    } catch (PatchworkException e) {
      log.warn("the token cannot be checked now: {}", e.getMessage());
    }
  }

  /** Posts all that it can, and then fails if a patch is left without its check. */
  public void post(RunResult result) throws InterruptedException {
    if (onlyPatch.isPresent()) {
      api.post(onlyPatch.getAsLong(), PatchworkCheck.of(result));
      return;
    }
    Provenance.SeriesInfo series = result.provenance().series();
    List<Provenance.PatchInfo> patches = series == null ? List.of() : series.patches();
    if (patches.isEmpty() || patches.stream().anyMatch(each -> each.messageId().isEmpty())) {
      throw new UserException(
          "the patches have no Message-Id to look up; give -patchwork a patch's URL, such as "
              + api.root().resolve("patches/123"));
    }
    List<UserException> failures = new ArrayList<>();
    for (int i = 0; i < patches.size(); i++) {
      try {
        postToCopies(patches.get(i).messageId(), PatchworkCheck.of(result, i + 1));
      } catch (UserException e) {
        failures.add(e);
      }
    }
    if (!failures.isEmpty()) {
      throw new UserException(
          "%d of %d patches lack their check. %s"
              .formatted(failures.size(), patches.size(), failures.getFirst().getMessage()),
          failures.getFirst());
    }
  }

  /**
   * A mail sent to several lists is a patch in each of their projects. A token is seldom good for
   * all of them, so a refusal is a failure only if no copy takes the check.
   */
  private void postToCopies(String messageId, PatchworkCheck check) throws InterruptedException {
    List<Long> copies = find(messageId);
    List<PatchworkException> failures = new ArrayList<>();
    for (long id : copies) {
      try {
        api.post(id, check);
      } catch (PatchworkException e) {
        failures.add(e);
      }
    }
    for (PatchworkException failure : failures) {
      if (!failure.isForbidden() || failures.size() == copies.size()) {
        throw failure;
      }
      log.info("another project's copy of {} gets no check: {}", messageId, failure.getMessage());
    }
  }

  private List<Long> find(String messageId) throws InterruptedException {
    String bare = URLEncoder.encode(CharMatcher.anyOf("<>").trimFrom(messageId), UTF_8);
    List<Long> ids = new ArrayList<>();
    for (JsonNode patch : api.list("patches/?msgid=" + bare, LOOKUP_PAGES)) {
      if (patch.path("msgid").asText().equals(messageId)) {
        ids.add(patch.path("id").asLong());
      }
    }
    if (ids.isEmpty()) {
      throw new UserException(api.root() + " has no patch with the Message-Id " + messageId);
    }
    return ids;
  }
}
