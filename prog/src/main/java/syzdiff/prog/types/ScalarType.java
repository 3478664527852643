package syzdiff.prog.types;

/** A type whose value is one number. */
public sealed interface ScalarType extends Type
    permits NumberType, ResourceType, PointerType, VmaType {
  IntFormat format();

  @Override
  default long size() {
    return format().size();
  }

  @Override
  default long alignment() {
    return format().isText() ? 1 : format().size();
  }
}
