"""What an owner can do. The command line, the page and the API all call these."""
