package syzdiff.repro.output;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import syzdiff.executor.encoding.Outputs;
import syzdiff.executor.request.CallResult;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.program.VmaArg;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Layout;
import syzdiff.repro.output.DataField.Meaning;

/** The fields of one successful call, named by the best source that knows them. */
final class CallFields {
  private static final Set<String> READS =
      Set.of("read", "pread64", "readv", "preadv", "preadv2", "recvfrom", "recvmsg", "recvmmsg");

  /** Lines of fdinfo that number inodes, mounts and devices. */
  private static final List<String> ID_LABELS = List.of("ino:", "mnt_id:", "dev:");

  private static final Splitter WORDS =
      Splitter.on(CharMatcher.inRange('!', '~').negate()).omitEmptyStrings();
  private static final int MAX_WORD = 64;

  private final List<DataField> fields = new ArrayList<>();

  private CallFields() {}

  static List<DataField> of(Call call, CallResult result, Descriptors descriptors) {
    CallFields found = new CallFields();
    Slice data = new Slice(result.data());
    OptionalLong protocol = descriptors.netlinkProtocol(call);
    if (Outputs.areReplies(call.syscall())) {
      protocol.ifPresent(number -> NetlinkFields.add(data, number, found.fields));
      return found.fields;
    }
    boolean reads = READS.contains(call.syscall().callName());
    if (reads && protocol.isPresent()) {
      // Lengths and later buffers shift with each attribute that a patch adds.
      Outputs.of(call).stream()
          .filter(output -> output.site().arg().direction() == Direction.OUT)
          .map(output -> data.part(output.offset(), output.size()))
          // An address or an empty buffer has no message type.
          .filter(bytes -> bytes.part(4, 2).number() != 0)
          .forEach(bytes -> NetlinkFields.add(bytes, protocol.getAsLong(), found.fields));
      return found.fields;
    }
    boolean text = reads && descriptors.readsText(call);
    for (Outputs.Output output : Outputs.of(call)) {
      found.addOutput(output.site(), data.part(output.offset(), output.size()), text);
    }
    if (!text
        && !call.syscall().isPseudo()
        && call.syscall().result() == null
        && !call.syscall().attributes().has(CallAttributes.Flag.IGNORE_RETURN)) {
      found.fields.add(DataField.number("the return value", Meaning.UNKNOWN, 0, result.value()));
    }
    return found.fields;
  }

  private void addOutput(Site pointee, Slice bytes, boolean text) {
    Site pointer = Objects.requireNonNull(pointee.parent());
    Optional<List<Member>> members =
        pointer.parent() == null
            ? Structures.at(pointer.call(), pointer.index())
            : Optional.empty();
    String name = pointee.fieldName();
    if (members.isPresent()) {
      bytes.addWords(
          fields, name, Meaning.UNKNOWN, Member.addAll(members.get(), bytes, "", fields));
    } else if (!text) {
      add(pointee.arg(), name, bytes);
    } else if (pointer.parent() == null) {
      addText(new String(bytes.data(), bytes.start(), bytes.size(), US_ASCII));
    }
  }

  private void add(Arg arg, String name, Slice bytes) {
    switch (arg) {
      case StructArg struct -> {
        Layout layout = struct.layout();
        long end = 0;
        for (int i = 0; i < struct.fields().size(); i++) {
          Arg field = struct.fields().get(i);
          String own = name + "." + struct.type().fields().get(i).name();
          bytes
              .part(end, layout.offset(i) - end)
              .addTo(fields, "padding before " + own, Meaning.UNKNOWN);
          add(field, own, bytes.part(layout.offset(i), field.size()));
          end = Math.max(end, layout.offset(i) + field.size());
        }
        bytes.addWords(fields, name, Meaning.UNKNOWN, (int) Math.min(end, bytes.size()));
      }
      case ArrayArg array -> {
        long at = 0;
        for (int i = 0; i < array.elements().size() && at < bytes.size(); i++) {
          Arg element = array.elements().get(i);
          add(element, name + "[" + i + "]", bytes.part(at, element.size()));
          at += element.size();
        }
      }
      case UnionArg union -> {
        long size = union.option().size();
        add(union.option(), name, bytes.part(0, size));
        bytes.addWords(fields, name, Meaning.UNKNOWN, (int) Math.min(size, bytes.size()));
      }
      case NumberArg number -> bytes.addTo(fields, name, Meaning.UNKNOWN);
      case DataArg buffer -> bytes.addTo(fields, name, Meaning.UNKNOWN);
      case ResourceArg id -> bytes.addTo(fields, name, Meaning.VOLATILE);
      case PointerArg pointer -> bytes.addTo(fields, name, Meaning.VOLATILE);
      case VmaArg vma -> bytes.addTo(fields, name, Meaning.VOLATILE);
    }
  }

  /** A line is named by its label, so that a new line shifts no other. */
  private void addText(String text) {
    // A last line with no end was cut, perhaps in a number whose length varies.
    for (String line : text.substring(0, text.lastIndexOf('\n') + 1).lines().toList()) {
      List<String> words = WORDS.splitToList(line);
      Meaning meaning =
          ID_LABELS.stream().anyMatch(line::contains) ? Meaning.VOLATILE : Meaning.UNKNOWN;
      boolean labelled = !words.isEmpty() && words.getFirst().endsWith(":");
      String prefix = labelled ? Ascii.truncate(words.getFirst(), MAX_WORD, "") + " " : "";
      for (int i = labelled ? 1 : 0; i < words.size(); i++) {
        String word = Ascii.truncate(words.get(i), MAX_WORD, "");
        long number = Objects.requireNonNullElse(Longs.tryParse(word), 0L);
        fields.add(
            new DataField(prefix + "word " + (labelled ? i : i + 1), meaning, 0, number, word));
      }
    }
  }
}
