package syzdiff.app.result;

import com.networknt.schema.InputFormat;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** The schema that the docs publish. */
public final class ResultSchema {
  private ResultSchema() {}

  public static Set<ValidationMessage> violations(String json) throws IOException {
    Path schema =
        Path.of(System.getProperty("syzdiff.testdata")).resolveSibling("docs/result.schema.json");
    return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
        .getSchema(Files.readString(schema))
        .validate(json, InputFormat.JSON);
  }
}
