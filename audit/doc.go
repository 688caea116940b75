// Package audit judges a skill without running it and without the network.
//
// Call [Scan]. Its [Report] gives two separate answers: a [Status], which rests on evidence of
// misuse, and a [Risk], which is the power that the skill has if it is honest. The [Capabilities]
// say what that power is, and each [Finding] says where the evidence lies.
//
// A report depends only on the skill's files, the [Options] and [RulesVersion], so it can be stored
// as JSON under [Report.Digest]. Its texts are cleaned and its secrets masked, but they still come
// from the skill: escape them for a page, or use [Report.Card].
//
// A Pass is no guarantee. Code that is fetched later, compiled programs, text in pictures and
// plausible prose are beyond static rules.
package audit
