package rule

func proseRules() []Rule { return nil }
