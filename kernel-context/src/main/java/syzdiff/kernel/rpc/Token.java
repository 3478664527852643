package syzdiff.kernel.rpc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.ClientInterceptor;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Objects;
import syzdiff.prog.error.UserException;

/** A shared secret that a runner must present. */
final class Token implements ServerInterceptor {
  private static final Metadata.Key<String> HEADER =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private final String value;

  Token(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      String secret = new String(in.readNBytes(4096), ISO_8859_1).strip();
      if (!secret.matches("[!-~]{16,1024}")) {
        throw new UserException(
            file
                + ": a token is one word of 16 or more characters; `openssl rand -hex 16` makes one.");
      }
      value = "Bearer " + secret;
    } catch (IOException e) {
      throw new UserException(file + ": cannot read the token: " + e, e);
    }
  }

  ClientInterceptor presenter() {
    Metadata headers = new Metadata();
    headers.put(HEADER, value);
    return MetadataUtils.newAttachHeadersInterceptor(headers);
  }

  @Override
  public <I, O> ServerCall.Listener<I> interceptCall(
      ServerCall<I, O> call, Metadata headers, ServerCallHandler<I, O> next) {
    String given = Objects.toString(headers.get(HEADER), "");
    if (MessageDigest.isEqual(given.getBytes(UTF_8), value.getBytes(UTF_8))) {
      return next.startCall(call, headers);
    }
    call.close(Status.UNAUTHENTICATED.withDescription("wrong or missing token"), new Metadata());
    return new ServerCall.Listener<>() {};
  }
}
