"""What each kind of plugin must do, and how plugins are found and stored."""
