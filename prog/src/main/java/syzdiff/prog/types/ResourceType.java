package syzdiff.prog.types;

/** A place that takes or receives a resource. */
public record ResourceType(Resource resource, IntFormat format, boolean optional)
    implements ScalarType {
  @Override
  public String name() {
    return resource.name();
  }
}
