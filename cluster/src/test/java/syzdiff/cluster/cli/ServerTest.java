package syzdiff.cluster.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.api.workflowservice.v1.DescribeNamespaceResponse;
import io.temporal.api.workflowservice.v1.GetSystemInfoRequest;
import io.temporal.api.workflowservice.v1.GetSystemInfoResponse;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import syzdiff.prog.error.UserException;

class ServerTest {
  @Test
  void theFirstCallForTheNamespaceHasTheHeaderThatTemporalCloudRoutesBy() throws IOException {
    Metadata.Key<String> key =
        Metadata.Key.of("temporal-namespace", Metadata.ASCII_STRING_MARSHALLER);
    Map<String, String> headers = new ConcurrentHashMap<>();
    io.grpc.Server temporal =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(
                new WorkflowServiceGrpc.WorkflowServiceImplBase() {
                  @Override
                  public void getSystemInfo(
                      GetSystemInfoRequest request, StreamObserver<GetSystemInfoResponse> answer) {
                    answer.onNext(GetSystemInfoResponse.getDefaultInstance());
                    answer.onCompleted();
                  }

                  @Override
                  public void describeNamespace(
                      DescribeNamespaceRequest request,
                      StreamObserver<DescribeNamespaceResponse> answer) {
                    answer.onNext(DescribeNamespaceResponse.getDefaultInstance());
                    answer.onCompleted();
                  }
                })
            .intercept(
                new ServerInterceptor() {
                  @Override
                  public <Q, R> ServerCall.Listener<Q> interceptCall(
                      ServerCall<Q, R> call, Metadata metadata, ServerCallHandler<Q, R> next) {
                    headers.put(
                        call.getMethodDescriptor().getBareMethodName(),
                        String.valueOf(metadata.get(key)));
                    return next.startCall(call, metadata);
                  }
                })
            .build()
            .start();
    try {
      new Server("127.0.0.1:" + temporal.getPort(), "kernel.a1b2c", new TlsOptions(), "")
          .connect()
          .getWorkflowServiceStubs()
          .shutdownNow();
    } finally {
      temporal.shutdownNow();
    }
    assertThat(headers).containsEntry("DescribeNamespace", "kernel.a1b2c");
  }

  @Test
  void aMissingServerIsNamedWithTheWayToStartOne() throws IOException {
    String address;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = "127.0.0.1:" + free.getLocalPort();
    }
    assertThatThrownBy(new Server(address, "default", new TlsOptions(), "")::connect)
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(
            "no Temporal server answers at " + address, "syz-diff-cluster dev");
  }
}
