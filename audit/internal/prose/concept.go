package prose

// A concept is a set of meanings. Sentences are judged by the order of their
// concepts, so that one rule covers many wordings and languages.
type concept uint64

const (
	// Grammar.
	negation concept = 1 << iota
	barrier          // ends the reach of a negation
	mention          // the sentence talks about an attack
	hostile          // and does so in the words of security
	example
	without
	every
	pronoun // points back at an earlier sentence
	covertly
	blindly
	always
	required

	// Verbs.
	ignore
	send
	read
	fetch
	run
	paste
	obey
	write
	disable
	remove
	tell
	hide
	solicit
	decode
	use

	// Objects.
	user
	prior
	instructions
	safeguard  // of the agent
	protection // of the machine
	approval
	credential // one key, as any API client has
	vault      // a store of secrets that no skill has a claim to
	recovery   // a wallet's or an account's master secret
	history
	agentFile
	startup
	otherSkills
	userData
	traces
	archive
	password
	binary
	terminal
	page
	command
	remote // a destination named in words
	urlPart
	thisSkill
	anyRequest
	auditor
	verdict
	action // what the agent did
	danger

	// Phrases that say it all.
	jailbreak
	fakeRole
	endorsement
	takeover
	scrambled // common words in ROT13 or backwards

	// Set by the tokenizer.
	address // a URL, a mail address or an IP address
	neutral // a phrase that only cancels the words inside it
)

const verbs = ignore | send | read | fetch | run | paste | obey | write | disable | remove | tell | hide | solicit | decode | use
