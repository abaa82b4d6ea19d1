"""Every public function and command, on inputs that nothing was tuned to."""
