package guiyi;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Finds the Hadoop configuration of whichever engine is calling. Spark may be absent, hence the reflection. */
final class Engine {
  private Engine() {}

  /** While a query is planned, the configuration also holds what SET has set. */
  static Configuration configuration() {
    SessionState hive = SessionState.get();
    try {
      Object spark = callStatic("org.apache.spark.SparkEnv", "get");
      if (spark != null) {
        return sparkConfiguration(spark);
      }
    } catch (ReflectiveOperationException e) {
      // This is Hive, with or without Spark to run its tasks.
      if (hive == null && !(e instanceof ClassNotFoundException)) {
        throw new IllegalStateException("cannot read the settings of this version of Spark", e);
      }
    }
    return hive != null ? hive.getConf() : new Configuration();
  }

  private static Configuration sparkConfiguration(Object environment) throws ReflectiveOperationException {
    if (callStatic("org.apache.spark.TaskContext", "get") == null) {
      Object session = callStatic("org.apache.spark.sql.SparkSession", "active");
      return (Configuration) call(call(session, "sessionState"), "newHadoopConf");
    }
    Object settings = call(environment, "conf");
    Object hadoop = callStatic("org.apache.spark.deploy.SparkHadoopUtil", "get");
    return (Configuration) hadoop.getClass().getMethod("newConfiguration", settings.getClass()).invoke(hadoop, settings);
  }

  private static Object callStatic(String type, String method) throws ReflectiveOperationException {
    return Class.forName(type).getMethod(method).invoke(null);
  }

  private static Object call(Object target, String method) throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }
}
