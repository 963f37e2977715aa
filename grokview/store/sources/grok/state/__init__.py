"""What grok keeps of a turn beside the conversation: todos, plan mode, the plan and jobs."""
