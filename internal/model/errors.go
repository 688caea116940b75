package model

import "errors"

// ErrContextOverflow matches the failure of a request that is too long for the
// model. A shorter one may succeed.
var ErrContextOverflow = errors.New("the conversation is too long for the model")

// ErrNoModel matches the failure of [FromConfig] when nothing names a model.
var ErrNoModel = errors.New("no model is configured")
