package syzdiff.prog.types;

import java.util.List;

/** The types of a squashed pointee: raw bytes with resources in between. */
public final class AnyTypes {
  /** The index of {@code ANYBLOB} in {@link #UNION}. */
  public static final int BLOB_OPTION = 0;

  /** Squashed resources may also be outputs, whatever the pointer's own direction. */
  public static final Direction DIRECTION = Direction.INOUT;

  public static final BufferType BLOB = BufferType.blob(0, Type.UNBOUNDED);

  /** Takes a resource of any kind. */
  public static final Resource RESOURCE =
      new Resource("ANYRES", null, IntFormat.INT64, List.of(-1L, 0L));

  public static final UnionType UNION =
      new UnionType("ANYUNION")
          .define(
              List.of(
                  new Field("ANYBLOB", BLOB),
                  resource("ANYRES8", IntFormat.INT8),
                  resource("ANYRES16", IntFormat.INT16),
                  resource("ANYRES32", IntFormat.INT32),
                  resource("ANYRES64", IntFormat.INT64),
                  resource("ANYRESDEC", IntFormat.DECIMAL),
                  resource("ANYRESHEX", IntFormat.HEX),
                  resource("ANYRESOCT", IntFormat.OCTAL)),
              true,
              0);

  public static final ArrayType ARRAY = new ArrayType(UNION, 0, Type.UNBOUNDED);

  private AnyTypes() {}

  private static Field resource(String name, IntFormat format) {
    return new Field(name, new ResourceType(RESOURCE, format, true));
  }
}
