package syzdiff.describe.netlink.message;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A family of accepted values of an attribute.
 *
 * @param values for its size and each of its numbers; it may hold the leaves of others too
 */
record MessageForm(
    Attribute attribute,
    Map<Leaf, List<Long>> values,
    List<MessageForm> required,
    List<MessageForm> optional) {

  List<Long> valuesOf(Leaf leaf) {
    return values.getOrDefault(leaf, leaf.candidates);
  }

  boolean has(Attribute child) {
    return Stream.concat(required.stream(), optional.stream())
        .anyMatch(form -> form.attribute.equals(child));
  }

  boolean includes(long[] sample) {
    List<MessageForm> present =
        Stream.concat(required.stream(), optional.stream())
            .filter(child -> child.attribute.isPresent(sample))
            .toList();
    return Stream.concat(Stream.of(attribute.size), attribute.numbers.values().stream())
            .allMatch(leaf -> leaf.index < 0 || valuesOf(leaf).contains(leaf.in(sample)))
        && required.stream().allMatch(child -> child.attribute.isPresent(sample))
        && attribute.children.values().stream().filter(c -> c.presence.in(sample) == 1).count()
            == present.size()
        && present.stream().allMatch(child -> child.includes(sample));
  }
}
