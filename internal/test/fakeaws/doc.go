// Package fakeaws stands in for the parts of AWS that the public mocks lack or
// get wrong: lifecycle hooks that hold an instance, receipt handles that go
// stale, and metadata that a test can change. The queue and the hooks live in
// memory and work under testing/synctest.
package fakeaws
