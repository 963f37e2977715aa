"""The chat history that the actor owns, and grok's rules for changing it."""

from grokview.store.sources.grok.chat.items import Item, encode_items
from grokview.store.sources.grok.chat.pruning import Pruning, prune_request, prune_retained
from grokview.store.sources.grok.chat.repair import Filler, cancelled, repair
from grokview.store.sources.grok.chat.tokens import estimate, estimate_all
from grokview.store.sources.grok.chat.truncation import cut_position
from grokview.store.sources.grok.layout import CHAT
from grokview.store.sources.grok.wrappers import split_query
from grokview.store.sources.grok.writer.models import SamplingConfig, Snapshot, to_item, to_model
from grokview.store.sources.grok.writer.persistence import Persistence


class OwnedHistory:
    """A chat history that only the actor touches. With `persistence`, each change is stored."""

    def __init__(
        self,
        items: list[Item],
        prompt_index: int,
        rules: Pruning,
        config: SamplingConfig,
        persistence: Persistence | None,
    ) -> None:
        self.items = repair(items)
        # The rest of the state. Its own `conversation` stays empty.
        self.facts = Snapshot(conversation=[], sampling_config=config, prompt_index=prompt_index)
        self.tool_tokens = 0  # of the tools' definitions, which every request carries too
        self._rules = rules
        self._persistence = persistence
        self._stored = list(items)  # what the file holds; the first repair is in memory only
        self._estimate_anew()

    def push(self, item: Item) -> None:
        """Append an item. For a user item, repair the history first and prune it afterwards."""
        if item.type == "user":
            self.items = repair(self.items)
        self.items.append(item)
        if item.prompt_index is not None:
            self.facts.prompt_index = item.prompt_index + 1
            query, _ = split_query(item.text)
            self.facts.prompt_texts.append(query)
        if item.type == "user":
            self.items = prune_retained(self.items, self.facts.prompt_index, self._rules)
        self.facts.total_tokens += estimate(item)
        self._store()

    def mend(self, fill: Filler = cancelled) -> None:
        self.items = repair(self.items, fill)
        self._store()

    def request(self) -> list[Item]:
        """Repair the history, and return what to send the model."""
        self.mend()
        window = self.facts.sampling_config.context_window
        return prune_request(self.items, self.facts.total_tokens, window, self._rules)

    def report_tokens(self, total: int) -> None:
        self.facts.total_tokens = total
        self.facts.estimate_at_last_response = estimate_all(self.items)

    def replace(self, items: list[Item]) -> None:
        self.items = list(items)
        self._estimate_anew()
        self._store()

    def truncate(self, before: int) -> None:
        """Drop prompt `before` and all that follows it."""
        if before < self.facts.prompt_index:
            dropped = self.facts.prompt_index - before
            del self.facts.prompt_texts[-dropped:]
            self.facts.prompt_index = before
            self.replace(self.items[: cut_position(self.items, before)])

    def snapshot(self) -> Snapshot:
        conversation = [to_model(item) for item in self.items]
        return self.facts.model_copy(update={"conversation": conversation}, deep=True)

    def restore(self, snapshot: Snapshot) -> None:
        self.items = [to_item(model) for model in snapshot.conversation]
        self.facts = snapshot.model_copy(update={"conversation": []}, deep=True)
        estimated = estimate_all(self.items)
        if "estimate_at_last_response" not in snapshot.model_fields_set:  # an older snapshot
            self.facts.estimate_at_last_response = estimated
        self.facts.total_tokens = snapshot.total_tokens or estimated
        self._store()

    def _estimate_anew(self) -> None:
        self.report_tokens(estimate_all(self.items) + self.tool_tokens)

    def _store(self) -> None:
        """Append if that is enough, and otherwise rewrite."""
        if self._persistence is None or self.items == self._stored:
            return
        stored_count = len(self._stored)
        if self.items[:stored_count] == self._stored:
            self._persistence.append(CHAT, encode_items(self.items[stored_count:]))
        else:
            self._persistence.replace(CHAT, encode_items(self.items))
        self._persistence.update_summary(num_chat_messages=len(self.items))
        self._stored = list(self.items)
