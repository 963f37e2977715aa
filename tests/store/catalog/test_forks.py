from grokview.store.model.progress import finish


def test_a_fork_is_placed_at_its_own_turn_though_a_rewind_reused_the_number(made, store):
    made.turn("First")
    made.turn("Dropped")
    from_start = store.fork(made.session, before=0).session
    early = store.fork(made.session, before=2).session
    store.rewind(store.plan_rewind(made.session, before=1))
    made.turn("Second", index=1)
    late = store.fork(made.session, before=2).session
    parent = store.conversation_tail(made.session)
    finish(parent.refresh())
    places = {point.fork.id: point[1:] for point in store.forks_of(parent)}
    assert places == {
        from_start.id: (0, None),
        early.id: (2, parent.branches[0].turns[0].position),
        late.id: (2, parent.prompts()[1].position),
    }
