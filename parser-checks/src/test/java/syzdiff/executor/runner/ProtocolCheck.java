package syzdiff.executor.runner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.checks.Inputs.numbered;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import syzdiff.checks.Check;
import syzdiff.checks.Inputs;
import syzdiff.checks.Shape;
import syzdiff.executor.rpc.Replies;
import syzdiff.executor.wire.Reply;
import syzdiff.prog.error.UserException;

/** All that a guest sends on its link, from before the greeting until it closes. */
public final class ProtocolCheck implements Check<List<Reply>> {
  private static final long NONCE = 7;
  private static final String HELLO = frame(Frame.HELLO, 0, "version");

  @Override
  public List<byte[]> seeds() {
    return Stream.of(
            "left over" + HELLO + HELLO + frame(Frame.SET_UP, 1, words(0, 0) + "6.12\0LEAK\0no\0"),
            HELLO + frame(Frame.EXECUTE, 1, execution(2, 2)),
            HELLO
                + frame(Frame.RUN_BINARY, 1, words(0, 139) + "out")
                + frame(Frame.READ_FILE, 2, "data")
                + frame(Frame.REFUSAL, 3, "why"))
        .map(Inputs::bytes)
        .toList();
  }

  @Override
  public List<Reply> parse(byte[] input) {
    FrameReader frames =
        new FrameReader(Channels.newChannel(new ByteArrayInputStream(input)), NONCE);
    List<Reply> replies = new ArrayList<>();
    try {
      frames.awaitHello();
      while (true) {
        replies.add(ReplyFrames.reply(frames.next()));
        Replies.interpret(replies.getLast());
      }
    } catch (EOFException closed) {
      return replies;
    } catch (IOException damaged) {
      throw new UserException(damaged.getMessage(), damaged);
    }
  }

  @Override
  public void verify(List<Reply> replies) {
    for (Reply reply : replies) {
      assertThat(reply.getKindCase()).isNotEqualTo(Reply.KindCase.KIND_NOT_SET);
      assertThat(reply.getExecution().getCallsList())
          .allMatch(call -> call.getComparisonsCount() % 4 == 0);
    }
  }

  @Override
  public void verifyRefusal(UserException refusal) {
    assertThat(refusal).hasMessageStartingWith("the guest ");
  }

  @Override
  public List<Shape> shapes() {
    String usual = execution(10, 100);
    return List.of(
        Shape.of(
            "100 results of 10 calls",
            100,
            n -> HELLO + numbered(n, i -> frame(Frame.EXECUTE, i + 1, usual))),
        Shape.of("one large result", 20_000, n -> HELLO + frame(Frame.EXECUTE, 1, execution(1, n))),
        Shape.of(
            "many empty frames",
            20_000,
            n -> HELLO + numbered(n, i -> frame(Frame.READ_FILE, i + 1, ""))),
        Shape.of("noise before the greeting", 200_000, n -> words(Frame.MAGIC).repeat(n) + HELLO),
        Shape.refused(
            "a count of four billion",
            1,
            n -> HELLO + frame(Frame.EXECUTE, 1, words(0, 0, 1, 2, 0, 0, 0, 0, -1))));
  }

  /** Each of a call's four lists has {@code items} entries. */
  private static String execution(int calls, int items) {
    String points = words(items) + words(0x81000010).repeat(items);
    String call =
        words(2, 1, 22, -1, -1) + points.repeat(3) + words(items) + "\1".repeat(32 * items);
    return words(0, 1500, calls) + call.repeat(calls + 1);
  }

  private static String frame(int type, int sequence, String payload) {
    return ISO_8859_1
        .decode(new Frame(type, ISO_8859_1.encode(payload)).encode(sequence, NONCE))
        .toString();
  }

  private static String words(int... values) {
    ByteBuffer bytes = Frame.allocate(values.length * Integer.BYTES);
    bytes.asIntBuffer().put(values);
    return ISO_8859_1.decode(bytes).toString();
  }
}
