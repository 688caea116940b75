package sandbox

// Init turns this process into a sandbox helper if it was started as one, and
// then never returns. Otherwise it does nothing but let Choose succeed.
func Init() {}

// Choose returns the back end named by EnvBackend or else by preference. With
// neither, or "auto", it is the strongest that works here without a container.
func Choose(preference string, c Container) (Backend, error) { return nil, ErrUnavailable }
