package guiyi;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.TimeUnit;

/**
 * Waits briefly for a reply without sleeping, since waking an idle core takes many times longer
 * than answering a row. It yields meanwhile, as the child may need this very core.
 */
final class Spinner {
  private static final long LIMIT = TimeUnit.MICROSECONDS.toNanos(50);
  private static final long LONGEST_REST = TimeUnit.MILLISECONDS.toNanos(100);
  /** After a wait in vain it rests this many times as long, which bounds the loss on a busy host. */
  private static final int REST_FACTOR = 10;

  private long restUntil = System.nanoTime();

  void await(InputStream replies) throws IOException {
    long start = System.nanoTime();
    if (start - restUntil < 0) {
      return;
    }
    do {
      Thread.yield();
      long now = System.nanoTime();
      if (now - start > LIMIT) {
        restUntil = now + Math.min(REST_FACTOR * (now - start), LONGEST_REST);
        return;
      }
    } while (replies.available() == 0);
  }
}
