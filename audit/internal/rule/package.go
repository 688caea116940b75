package rule

func packageRules() []Rule { return nil }
