// Package release has only tests: those that hold a release to its promises.
// Its exported names stay, what it stored still opens, and it installs as documented.
package release
