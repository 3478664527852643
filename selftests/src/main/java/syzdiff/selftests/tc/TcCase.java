package syzdiff.selftests.tc;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A case of tc-testing.
 *
 * @param file its path in the tree
 * @param commands the set-up, the command under test, the check and the teardown
 */
record TcCase(String file, String id, List<TcCommand> commands) {
  /** The kernel's refusal makes tc exit with 2. With other codes it has sent nothing. */
  private static final Set<String> REACHES_KERNEL = Set.of("0", "2");

  /** The cases of a file that need nothing but tc and ip. */
  static List<TcCase> read(String file, String json) throws JsonProcessingException {
    List<TcCase> cases = new ArrayList<>();
    for (JsonNode node : new ObjectMapper().readTree(json)) {
      List<Optional<TcCommand>> needed = lines(node.path("setup"), node.path("cmdUnderTest"));
      if (REACHES_KERNEL.contains(node.path("expExitCode").asText())
          && needed.stream().allMatch(Optional::isPresent)) {
        List<TcCommand> commands =
            Stream.concat(
                    needed.stream(), lines(node.path("verifyCmd"), node.path("teardown")).stream())
                .flatMap(Optional::stream)
                .filter(TcCommand::isNeeded)
                .toList();
        cases.add(new TcCase(file, node.path("id").asText(), commands));
      }
    }
    return cases;
  }

  /** A step is a command, or a list of a command and its allowed exit codes. */
  private static List<Optional<TcCommand>> lines(JsonNode... fields) {
    return Stream.of(fields)
        .flatMap(field -> field.isArray() ? Streams.stream(field) : Stream.of(field))
        .map(step -> (step.isArray() ? step.path(0) : step).asText())
        .filter(line -> !line.isBlank())
        .map(TcCommand::parse)
        .toList();
  }

  /** The keywords of its commands, such as kinds and options. */
  Set<String> words() {
    return commands.stream()
        .flatMap(command -> Stream.of(command.arguments().split("\\W+")))
        .filter(word -> word.length() > 1 && Character.isLetter(word.charAt(0)))
        .collect(toSet());
  }
}
