"""What an original post grows from."""
