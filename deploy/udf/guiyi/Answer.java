package guiyi;

import org.apache.hadoop.io.Text;

/** The results of one call. Answers are shared, so nothing in one may be changed. */
final class Answer {
  final Text[] names;
  /** A value for each name; null for NULL. */
  final Text[] values;

  Answer(Text[] names, Text[] values) {
    this.names = names;
    this.values = values;
  }
}
