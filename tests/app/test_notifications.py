from tests.app.bench_driver import open_bench, until


async def test_a_notification_that_only_just_needs_another_line_is_shown_whole():
    async with open_bench(size=(80, 24)) as (pilot, _):
        app = pilot.app
        for length in range(34, 40):
            app.clear_notifications()
            await until(lambda: not app.screen.query("Toast"))
            app.notify("x" * (length - 4) + " end", timeout=60)
            await until(lambda: app.screen.query("Toast"))
            await pilot.pause()
            assert app.screen.query_one("Toast").region.bottom == 23, length
