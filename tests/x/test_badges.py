from greenroom.features.economy.progress import read_progress


async def test_replies_need_no_purchase_and_count_toward_the_comment_badge(on_x):
    scene = on_x({"economy": True})
    posts = [scene.mention(author=author) for author in ("ada", "lu")]
    await scene.minutes(20)

    with scene.runtime.database.reading() as tx:
        badges = {badge.id: badge for badge in read_progress(tx, scene.runtime.cast["wren"]).badges}
    assert sum(len(post.answers) for post in posts) == badges["social_butterfly"].progress == 2
