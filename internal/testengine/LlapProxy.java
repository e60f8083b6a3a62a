package org.apache.hadoop.hive.llap.io.api;

/** The one class that Hive's CLI needs and Spark's copy of Hive lacks. */
public final class LlapProxy {
  private LlapProxy() {}

  public static boolean isDaemon() {
    return false;
  }
}
