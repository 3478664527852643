package syzdiff.cluster.cli;

import com.google.common.base.Throwables;
import io.grpc.StatusRuntimeException;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.time.Duration;
import syzdiff.prog.error.UserException;

/**
 * Where the Temporal server is, and how to talk to it.
 *
 * @param apiKey empty for none
 */
record Server(String address, String namespace, TlsOptions tls, String apiKey) {
  /** On a machine that is busy with builds, loading the client alone can take half of this. */
  private static final Duration PATIENCE = Duration.ofSeconds(50);

  /** Connects, and checks that the namespace is there. */
  WorkflowClient connect() {
    WorkflowServiceStubsOptions.Builder options =
        WorkflowServiceStubsOptions.newBuilder()
            .setTarget(address)
            .setRpcTimeout(PATIENCE)
            .setSystemInfoTimeout(PATIENCE);
    if (!apiKey.isEmpty()) {
      options.addApiKey(() -> apiKey);
    }
    // A key never travels in the clear.
    if (tls.wanted() || !apiKey.isEmpty()) {
      tls.applyTo(options);
    }
    WorkflowServiceStubs service = WorkflowServiceStubs.newServiceStubs(options.build());
    WorkflowClient client =
        WorkflowClient.newInstance(
            service, WorkflowClientOptions.newBuilder().setNamespace(namespace).build());
    try {
      // Only the client's stubs send the header by which Temporal Cloud routes a call.
      client
          .getWorkflowServiceStubs()
          .blockingStub()
          .describeNamespace(DescribeNamespaceRequest.newBuilder().setNamespace(namespace).build());
    } catch (StatusRuntimeException e) {
      service.shutdownNow();
      throw new UserException(explain(e), e);
    }
    return client;
  }

  private String explain(StatusRuntimeException e) {
    String cause = String.valueOf(Throwables.getRootCause(e).getMessage());
    return switch (e.getStatus().getCode()) {
      case NOT_FOUND ->
          "the Temporal server at %s has no namespace \"%s\". Create it, or choose another with -namespace."
              .formatted(address, namespace);
      case UNAUTHENTICATED, PERMISSION_DENIED ->
          "the Temporal server at %s refuses us (%s). Check TEMPORAL_API_KEY, or -tls-cert."
              .formatted(address, cause);
      default ->
          "no Temporal server answers at %s (%s). Start one with 'syz-diff-cluster dev', or check -address and the -tls options."
              .formatted(address, cause);
    };
  }
}
