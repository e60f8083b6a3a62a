package doors

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/guiyi/guiyi/internal/meter"
)

// udf is the real jar, called by Task.java, which describes the files and the pipes here.
// Its output has the keys of the function's map for columns. The first row of its input must not be NULL.
type udf struct {
	*visit
	classes          string
	function, column string
}

func openUDF(v *visit) (Session, error) {
	u := &udf{visit: v, classes: filepath.Join(v.Dir, "udf-classes"), function: "AddressLink", column: "address"}
	if v.job.Feature == Organisations {
		u.function, u.column = "OrgLink", "name"
	}
	if v.hasJar {
		return u, nil
	}
	task := filepath.Join(v.Root, "internal", "doors", "Task.java")
	if err := meter.Execute(v.command(filepath.Join(v.JDK, "javac"), "-J"+quickJVM, "-proc:none", "-cp", v.HiveJars+"/*", "-d", u.classes, task)); err != nil {
		return nil, err
	}
	build := v.command("sh", filepath.Join(v.Root, "deploy", "udf", "build-jar"), u.jar(), v.HiveJars, runtime.GOARCH+"="+v.Guiyi)
	build.Env = append(build.Env, "PATH="+v.JDK+":"+os.Getenv("PATH"), "JAVA_TOOL_OPTIONS="+quickJVM)
	err := meter.Execute(build)
	v.hasJar = err == nil
	return u, err
}

// quickJVM suits a run that is over before the optimising compiler has paid for itself.
const quickJVM = "-XX:TieredStopAtLevel=1"

func (u *udf) jar() string { return filepath.Join(u.classes, "guiyi-udf.jar") }

func (u *udf) Load(t Table) error {
	return os.WriteFile(u.path("input"), appendRow(nil, t.column(u.column)), 0o600)
}

func (u *udf) task(args ...string) (meter.Cost, error) {
	options := []string{"-Xmx256m", "-XX:+UseSerialGC", "-Djava.io.tmpdir=" + u.dir, "-cp", u.classes + ":" + u.jar() + ":" + u.HiveJars + "/*"}
	if u.Launcher == "" {
		options = append(options, quickJVM)
	}
	return u.Launcher.Run(u.command(filepath.Join(u.JDK, "java"), slices.Concat(options, []string{"Task", u.path("input"), u.path("output")}, args)...))
}

func (u *udf) Link() (meter.Cost, error) { return u.task(u.function, u.job.Source) }

func (u *udf) Copy(results Table) (meter.Cost, error) {
	const addressKeys = 16
	width := min(len(results.Columns), addressKeys)
	narrow := Table{Columns: results.Columns[:width]}
	for _, row := range results.Rows {
		narrow.Rows = append(narrow.Rows, row[:width])
	}
	twin, err := u.plain(narrow, "udf")
	if err != nil {
		return meter.Cost{}, err
	}
	return u.task(append([]string{"plain"}, twin.Args...)...)
}

func (u *udf) Output() (t Table, _ error) {
	output, err := os.ReadFile(u.path("output"))
	for in := bytes.NewReader(output); err == nil && in.Len() > 0; {
		var count uint32
		err = binary.Read(in, binary.BigEndian, &count)
		row := slices.Repeat([]string{Null}, max(int(count), len(t.Columns)))
		for i := 0; err == nil && i < int(count); i++ {
			row[i], err = readCell(in)
		}
		err = errors.Join(err, t.add(row))
	}
	return t, err
}

const nullLength = math.MaxUint32

func appendRow(message []byte, row []string) []byte {
	message = binary.BigEndian.AppendUint32(message, uint32(len(row)))
	for _, cell := range row {
		if cell == Null {
			message = binary.BigEndian.AppendUint32(message, nullLength)
		} else {
			message = append(binary.BigEndian.AppendUint32(message, uint32(len(cell))), cell...)
		}
	}
	return message
}

func readCell(in io.Reader) (string, error) {
	var length uint32
	if err := binary.Read(in, binary.BigEndian, &length); err != nil || length == nullLength {
		return Null, err
	}
	cell := make([]byte, length)
	_, err := io.ReadFull(in, cell)
	return string(cell), err
}

// answerCalls is the twin's child.
func answerCalls(results *cycle) error {
	requests := bufio.NewReader(os.Stdin)
	for reply := appendRow(nil, results.Columns); ; reply = appendRow(reply[:0], results.next()) {
		if _, err := os.Stdout.Write(reply); err != nil {
			return err
		}
		if _, err := readCell(requests); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
