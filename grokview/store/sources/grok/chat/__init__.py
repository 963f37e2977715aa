"""`chat_history.jsonl`: what the model is sent, and the rules that shape it."""
