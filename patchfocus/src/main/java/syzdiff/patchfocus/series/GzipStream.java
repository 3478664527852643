package syzdiff.patchfocus.series;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** The JDK's stream calls itself for each empty member, so a run of them overflows the stack. */
final class GzipStream extends GZIPInputStream {
  private static final int MAX_EMPTY_MEMBERS = 100;

  private int depth;

  GzipStream(byte[] zipped) throws IOException {
    super(new ByteArrayInputStream(zipped));
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    if (depth > MAX_EMPTY_MEMBERS) {
      throw new ZipException("over " + MAX_EMPTY_MEMBERS + " empty gzip members in a row");
    }
    depth++;
    try {
      return super.read(buffer, offset, length);
    } finally {
      depth--;
    }
  }
}
