package syzdiff.cluster.storage;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import syzdiff.prog.error.UserException;

/**
 * A bucket of an S3-compatible server. The endpoint and the keys are always given, so the client
 * never looks for them in a profile or at a cloud's metadata address.
 */
final class S3Storage implements Storage {
  private static final Pattern URL =
      Pattern.compile("(https?://[\\w.\\[\\]:-]+)/([\\w.-]+)((?:/[\\w.-]+)*)/?");

  private final S3Client client;
  private final String endpoint;
  private final String bucket;
  private final String prefix;

  private S3Storage(S3Client client, String endpoint, String bucket, String prefix) {
    this.client = client;
    this.endpoint = endpoint;
    this.bucket = bucket;
    this.prefix = prefix;
  }

  static S3Storage open(String url, Map<String, String> environment) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw new UserException(
          "-storage takes a folder, or a bucket with its server, as in"
              + " https://s3.example.org/BUCKET/PREFIX");
    }
    S3Client client =
        S3Client.builder()
            .endpointOverride(URI.create(parts.group(1)))
            .region(Region.of(environment.getOrDefault("AWS_REGION", "us-east-1")))
            .credentialsProvider(StaticCredentialsProvider.create(credentials(environment)))
            .defaultsMode(DefaultsMode.STANDARD)
            .overrideConfiguration(
                options -> options.defaultProfileFile(ProfileFile.aggregator().build()))
            .httpClientBuilder(UrlConnectionHttpClient.builder())
            // Many compatible servers know neither trailing checksums nor signed chunks.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(
                options -> options.pathStyleAccessEnabled(true).chunkedEncodingEnabled(false))
            .build();
    String prefix = parts.group(3).isEmpty() ? "" : parts.group(3).substring(1) + "/";
    S3Storage storage = new S3Storage(client, parts.group(1), parts.group(2), prefix);
    storage.call(
        "open",
        "",
        () -> client.listObjectsV2(list -> list.bucket(storage.bucket).prefix(prefix).maxKeys(1)));
    return storage;
  }

  private static AwsCredentials credentials(Map<String, String> environment) {
    String id = environment.getOrDefault("AWS_ACCESS_KEY_ID", "");
    String secret = environment.getOrDefault("AWS_SECRET_ACCESS_KEY", "");
    String token = environment.getOrDefault("AWS_SESSION_TOKEN", "");
    if (id.isBlank() || secret.isBlank()) {
      throw new UserException("a bucket needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    return token.isBlank()
        ? AwsBasicCredentials.create(id, secret)
        : AwsSessionCredentials.create(id, secret, token);
  }

  @Override
  public void put(String key, byte[] content) {
    String name = prefix + Keys.checked(key);
    // Only our own pages may be shown as pages: a log holds whatever a guest printed.
    String type = key.endsWith(".html") ? "text/html" : "text/plain";
    call(
        "write",
        key,
        () ->
            client.putObject(
                put -> put.bucket(bucket).key(name).contentType(type + "; charset=utf-8"),
                RequestBody.fromBytes(content)));
  }

  @Override
  public Optional<byte[]> get(String key) {
    String name = prefix + Keys.checked(key);
    return call(
        "read",
        key,
        () -> {
          try {
            return Optional.of(
                client.getObjectAsBytes(get -> get.bucket(bucket).key(name)).asByteArray());
          } catch (NoSuchKeyException absent) {
            return Optional.empty();
          }
        });
  }

  @Override
  public List<String> list(String folder, int limit) {
    String start = prefix + Keys.checked(folder) + "/";
    return call(
        "list",
        folder,
        () ->
            client
                .listObjectsV2Paginator(list -> list.bucket(bucket).prefix(start))
                .contents()
                .stream()
                .map(object -> object.key().substring(start.length()))
                .filter(Keys::isKey)
                .limit(limit)
                .toList());
  }

  @Override
  public String locate(String key) {
    return endpoint + "/" + bucket + "/" + prefix + key;
  }

  @CanIgnoreReturnValue
  private <T> T call(String verb, String key, Supplier<T> request) {
    try {
      return request.get();
    } catch (SdkException | UncheckedIOException e) {
      throw new UserException("cannot %s %s: %s".formatted(verb, locate(key), e.getMessage()), e);
    }
  }
}
