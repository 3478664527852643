package syzdiff.patchfocus.dwarf;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import syzdiff.prog.api.Internal;

/**
 * The types of one unit's functions and function pointers, as hashes that hold across units. It
 * reads far less than {@link UnitTypes}, so that it can be used on a whole kernel. Not thread-safe.
 */
@Internal
public final class Prototypes {
  private static final int CONST = 0x26;

  /** A member of a struct or a union that points to a function. */
  @Internal
  public record Field(String name, long offset, long type, int parameters) {}

  private final UnitReader reader;
  private final int unitOffset;
  private final Map<String, Integer> functions = new HashMap<>();
  private final IntList structs = new IntArrayList();
  private final IntSet functionTypes = new IntOpenHashSet();

  /** From each pointer, typedef and qualifier to the type that it is made of. */
  private final Int2IntMap targets = new Int2IntOpenHashMap();

  private final Int2LongMap hashes = new Int2LongOpenHashMap();

  Prototypes(Unit unit, UnitReader reader) {
    this.reader = reader;
    unitOffset = unit.infoOffset();
    reader.children(
        reader.rootPosition(),
        (position, tag, entry) -> {
          switch (tag) {
            case Node.STRUCT, Node.UNION -> structs.add(position);
            case Node.SUBROUTINE_TYPE -> functionTypes.add(position);
            case Node.POINTER, Node.TYPEDEF, CONST -> targets.put(position, typeOf(entry));
            case Node.SUBPROGRAM -> {
              if (entry.has(Entry.NAME) && !entry.has(Node.DECLARATION)) {
                functions.put(reader.string(entry, Entry.NAME), position);
              }
            }
            default -> {}
          }
        });
  }

  /** The type of a function that the unit defines. */
  public OptionalLong ofFunction(String name) {
    Integer position = functions.get(name);
    return position == null ? OptionalLong.empty() : OptionalLong.of(hash(position));
  }

  /** The function pointers with these names, in all structs that the unit knows. */
  public List<Field> fields(Set<String> names) {
    List<Field> fields = new ArrayList<>();
    structs.forEach(struct -> addFields(struct, names, fields));
    return fields;
  }

  private void addFields(int struct, Set<String> names, List<Field> fields) {
    reader.children(
        struct,
        (position, tag, member) -> {
          if (tag == Node.STRUCT || tag == Node.UNION) {
            addFields(position, names, fields);
            return;
          }
          int type = typeOf(member);
          while (targets.containsKey(type)) {
            type = targets.get(type);
          }
          String name = functionTypes.contains(type) ? reader.string(member, Entry.NAME) : "";
          if (names.contains(name)) {
            fields.add(
                new Field(
                    name,
                    member.value(Node.MEMBER_LOCATION),
                    hash(type),
                    parametersOf(type).size()));
          }
        });
  }

  private long hash(int position) {
    if (position == 0 || hashes.containsKey(position)) {
      return hashes.get(position);
    }
    Entry entry = reader.entryAt(position);
    long hash =
        switch (reader.tagAt(position)) {
          case Node.SUBPROGRAM, Node.SUBROUTINE_TYPE -> {
            long sum = hash(typeOf(entry));
            for (int parameter : parametersOf(position)) {
              sum = HashCommon.murmurHash3(sum + 1) + hash(parameter);
            }
            yield sum;
          }
          // A parameter's own qualifiers are no part of the type, but those of its target are.
          case Node.POINTER -> {
            int target = typeOf(entry);
            boolean constant = target != 0 && reader.tagAt(target) == CONST;
            yield HashCommon.murmurHash3(hash(target) + (constant ? 2 : 3));
          }
          case Node.STRUCT, Node.UNION, Node.BASE -> reader.string(entry, Entry.NAME).hashCode();
          default -> hash(typeOf(entry));
        };
    hashes.put(position, hash);
    return hash;
  }

  private IntList parametersOf(int function) {
    IntList types = new IntArrayList();
    reader.children(
        function,
        (position, tag, parameter) -> {
          if (tag == Node.PARAMETER) {
            types.add(typeOf(parameter));
          }
        });
    return types;
  }

  private int typeOf(Entry entry) {
    return Node.Facts.reference(entry, Node.TYPE, unitOffset);
  }
}
