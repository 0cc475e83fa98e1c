"""The likelihood over two parameters."""
