def test_the_documents_are_compared_for_conflicts_without_a_sync(old):
    client = old.office.client(tenant="north")
    assert client.conflicts(wait=False).uncompared > 0
    assert client.conflicts().uncompared == 0
