package testengine

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// A Warehouse is Spark in local mode, or Hive's CLI, with a metastore of its own.
// Each run is a new JVM that takes seconds to start, so batch a test's statements.
// Tables last from one run to the next; runs must not overlap.
type Warehouse struct {
	// Dir is the working directory of every run, removed when the test ends.
	Dir string

	t       testing.TB
	program string
	args    []string
	env     []string
}

// Output is what a run printed. The engines write a query's rows to Stdout, with tabs between the fields.
type Output struct {
	Stdout, Stderr string
}

// Spark returns spark-sql, with Hive support, on two threads. GUIYI_TEST_SPARK
// may name the home of another Spark than the one that `make engines` installs.
func Spark(t testing.TB) *Warehouse {
	t.Helper()
	home := os.Getenv("GUIYI_TEST_SPARK")
	if home == "" {
		home = installed(t, "spark/pyspark")
	}
	w := newWarehouse(t, filepath.Join(home, "bin", "spark-sql"))
	w.env = append(w.env, "SPARK_HOME="+home, "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_DIRS="+w.Dir)
	w.args = []string{
		"--master", "local[2]",
		"--driver-java-options", strings.Join(w.javaOptions(), " "),
		"--conf", "spark.ui.enabled=false",
		"--conf", "spark.sql.shuffle.partitions=2",
		"--conf", "spark.hadoop.hive.exec.scratchdir=" + filepath.Join(w.Dir, "scratch"),
	}
	return w
}

// Hive returns the CLI of Hive 2.3.9, which Spark's jars contain, on local MapReduce.
func Hive(t testing.TB) *Warehouse {
	t.Helper()
	jars := filepath.Join(HiveJars(t), "*")
	w := newWarehouse(t, JDK(t, "java"))
	classes := t.TempDir()
	source := filepath.Join(Root(t), "internal", "testengine", "LlapProxy.java")
	if output, err := exec.CommandContext(t.Context(), JDK(t, "javac"), "-d", classes, source).CombinedOutput(); err != nil {
		t.Fatalf("javac: %v\n%s", err, output)
	}
	w.args = append(w.javaOptions(), "-Xmx1g", "-cp", classes+string(os.PathListSeparator)+jars)
	for _, opened := range []string{"net", "util", "lang", "util.concurrent", "util.concurrent.atomic"} {
		w.args = append(w.args, "--add-opens=java.base/java."+opened+"=ALL-UNNAMED")
	}
	w.args = append(w.args, "org.apache.hadoop.hive.cli.CliDriver")
	for _, setting := range []string{
		"datanucleus.schema.autoCreateAll=true",
		"hive.metastore.schema.verification=false",
		"mapreduce.framework.name=local",
		"fs.defaultFS=file:///",
		"hive.cbo.enable=false",
		"hive.async.log.enabled=false",
		"hive.exec.submit.local.task.via.child=false",
		"hive.exec.submitviachild=false",
		"hive.exec.counters.pull.interval=100",
	} {
		w.args = append(w.args, "--hiveconf", setting)
	}
	for _, folder := range []string{
		"hive.metastore.warehouse.dir", "hive.exec.scratchdir", "hive.exec.local.scratchdir",
		"hive.downloaded.resources.dir", "hadoop.tmp.dir", "mapreduce.jobtracker.staging.root.dir",
	} {
		w.args = append(w.args, "--hiveconf", folder+"="+filepath.Join(w.Dir, folder))
	}
	return w
}

// HiveJars returns the folder that holds the jars of Hive and Hadoop.
func HiveJars(t testing.TB) string {
	t.Helper()
	return installed(t, "spark/pyspark/jars")
}

func newWarehouse(t testing.TB, program string) *Warehouse {
	t.Helper()
	java, err := filepath.EvalSymlinks(JDK(t, "java"))
	if err != nil {
		t.Fatal(err)
	}
	w := &Warehouse{Dir: t.TempDir(), t: t, program: program}
	w.env = []string{"JAVA_HOME=" + filepath.Dir(filepath.Dir(java)), "LC_ALL=C.UTF-8"}
	if err := os.Mkdir(w.TempDir(), 0o700); err != nil {
		t.Fatal(err)
	}
	return w
}

// TempDir is the JVM's java.io.tmpdir.
func (w *Warehouse) TempDir() string { return filepath.Join(w.Dir, "tmp") }

func (w *Warehouse) javaOptions() []string {
	options := []string{"-Djava.io.tmpdir=" + w.TempDir(), "-Dderby.system.durability=test"}
	if _, measuring := w.t.(*testing.B); measuring {
		return options
	}
	// A short run is over before the optimising compiler has paid for itself.
	return append(options, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
}

// SQL runs statements until one fails. The error then quotes the end of standard error.
// The args go to the CLI: both engines take "--hivevar", "name=value".
func (w *Warehouse) SQL(statements string, args ...string) (Output, error) {
	w.t.Helper()
	return run(w.Command(statements, args...))
}

// Command is what SQL runs, for a test that must watch or kill it. Its process is the JVM.
func (w *Warehouse) Command(statements string, args ...string) *exec.Cmd {
	w.t.Helper()
	script := filepath.Join(w.Dir, "statements.sql")
	if err := os.WriteFile(script, []byte(statements), 0o600); err != nil {
		w.t.Fatal(err)
	}
	return w.command(w.program, slices.Concat(args, []string{"-f", script}))
}

// Submit runs a PySpark program on a Spark warehouse. The args are those of
// spark-submit: its options if any, the program, and the program's arguments.
func (w *Warehouse) Submit(args ...string) (Output, error) {
	w.t.Helper()
	_, python := Thrift(w.t) // the system's Python may be too new for this Spark
	cmd := w.command(filepath.Join(filepath.Dir(w.program), "spark-submit"), args)
	cmd.Env = append(cmd.Env, "PYSPARK_PYTHON="+python)
	return run(cmd)
}

func (w *Warehouse) command(program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), program, slices.Concat(w.args, args)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = w.Dir, append(os.Environ(), w.env...), 10*time.Second
	return cmd
}

func run(cmd *exec.Cmd) (Output, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	output := Output{Stdout: linesWithout(stdout.String(), "WARN StatusConsoleListener "), Stderr: stderr.String()}
	if err != nil {
		const quoted = 6000
		messages := linesWithout(output.Stderr, "\tat ")
		err = fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, messages[max(0, len(messages)-quoted):])
	}
	return output, err
}

func linesWithout(text, prefix string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, prefix) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
