package syzdiff.prog.types;

/** A scalar that is neither a resource nor an address. */
public sealed interface NumberType extends ScalarType
    permits IntType, ConstType, FlagsType, LengthType, ProcType, ChecksumType {}
