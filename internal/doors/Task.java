import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.io.Text;

/**
 * Calls a function once for each row, as an engine's task does, without the engine.
 *
 * <pre>
 * Task INPUT OUTPUT AddressLink|OrgLink SNAPSHOT
 * Task INPUT OUTPUT plain COMMAND...
 * </pre>
 *
 * Files and pipes hold cells, each a length, or -1 for NULL, and that many bytes. INPUT is one row, of the arguments.
 * A row is a count and that many cells. OUTPUT has a row of the keys, then each map's values, or none for a NULL map.
 */
public final class Task {
  private static final int BUFFER = 1 << 16;

  private interface Function extends Closeable {
    Map<?, ?> call(Text argument) throws Exception;
  }

  public static void main(String[] args) throws Exception {
    // An engine has loaded these before it calls anything.
    FileSystem.getLocal(new Configuration());
    SessionState.get();
    ObjectInspector text = PrimitiveObjectInspectorFactory.writableStringObjectInspector;
    List<String> rest = Arrays.asList(args).subList(3, args.length);
    try (DataInputStream in = reader(new FileInputStream(args[0]));
        DataOutputStream out = writer(new FileOutputStream(args[1]));
        Function function = args[2].equals("plain") ? plain(rest) : fromJar(args[2], text, args[3])) {
      for (int rows = in.readInt(), row = 0; row < rows; row++) {
        Map<?, ?> result = function.call(readCell(in));
        if (row == 0) {
          writeRow(out, result.keySet());
        }
        writeRow(out, result == null ? Collections.emptyList() : result.values());
      }
    }
  }

  private static Function fromJar(String name, ObjectInspector text, String snapshot) throws Exception {
    GenericUDF udf = (GenericUDF) Class.forName("guiyi." + name).getConstructor().newInstance();
    ObjectInspector path =
        PrimitiveObjectInspectorFactory.getPrimitiveWritableConstantObjectInspector(TypeInfoFactory.stringTypeInfo, new Text(snapshot));
    ObjectInspector[] types = name.equals("OrgLink") ? new ObjectInspector[] {text, text, path} : new ObjectInspector[] {text, path};
    udf.initialize(types);
    // Engines plan with one instance, and send tasks a copy.
    GenericUDF copy = udf.getClass().getConstructor().newInstance();
    udf.copyToNewInstance(copy);
    copy.initialize(types);
    GenericUDF.DeferredObject[] arguments = {null, new GenericUDF.DeferredJavaObject(null)};
    return new Function() {
      public Map<?, ?> call(Text argument) throws Exception {
        arguments[0] = new GenericUDF.DeferredJavaObject(argument);
        return (Map<?, ?>) copy.evaluate(arguments);
      }

      public void close() throws IOException {
        copy.close();
        // The CPU time of a child counts only once it has ended.
        ProcessHandle.current().children().forEach(child -> child.onExit().join());
      }
    };
  }

  /** The twin asks a child, which first sends the keys, and then a row for each cell that it gets. */
  private static Function plain(List<String> command) throws IOException {
    Process child = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    DataInputStream replies = reader(child.getInputStream());
    DataOutputStream requests = writer(child.getOutputStream());
    Text[] keys = readRow(replies);
    return new Function() {
      public Map<?, ?> call(Text argument) throws IOException {
        writeCell(requests, argument);
        requests.flush();
        Text[] values = readRow(replies);
        Map<Text, Text> result = new LinkedHashMap<>(2 * keys.length);
        for (int i = 0; i < keys.length; i++) {
          result.put(keys[i], values[i]);
        }
        return result;
      }

      public void close() throws IOException {
        requests.close();
        child.onExit().join();
      }
    };
  }

  private static DataInputStream reader(InputStream in) {
    return new DataInputStream(new BufferedInputStream(in, BUFFER));
  }

  private static DataOutputStream writer(OutputStream out) {
    return new DataOutputStream(new BufferedOutputStream(out, BUFFER));
  }

  private static Text readCell(DataInputStream in) throws IOException {
    int length = in.readInt();
    return length < 0 ? null : new Text(in.readNBytes(length));
  }

  private static Text[] readRow(DataInputStream in) throws IOException {
    Text[] cells = new Text[in.readInt()];
    for (int i = 0; i < cells.length; i++) {
      cells[i] = readCell(in);
    }
    return cells;
  }

  private static void writeCell(DataOutputStream out, Text cell) throws IOException {
    out.writeInt(cell == null ? -1 : cell.getLength());
    if (cell != null) {
      out.write(cell.getBytes(), 0, cell.getLength());
    }
  }

  private static void writeRow(DataOutputStream out, Collection<?> cells) throws IOException {
    out.writeInt(cells.size());
    for (Object cell : cells) {
      writeCell(out, (Text) cell);
    }
  }
}
