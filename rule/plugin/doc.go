// Package plugin runs rules and ID cleaners that are programs of their own,
// through hashicorp/go-plugin. Package sdk is the other side.
//
// Plugins come only from one folder. They get no standard input and almost no
// environment, are started again after a crash or a hang, and end when this
// process does, however it ends.
package plugin
