"""The keys that lead from the bench to every screen and dialog."""

from contextlib import asynccontextmanager

from textual.events import Resize
from textual.geometry import Size

from tests.app.bench_driver import open_bench, run_to_end, until
from tests.app.tasks.screen_host import saved_task
from tests.loopback import says
from tests.samples import WRONG

# A key, and after a colon the screen that it leads to.
ROUTES = """
z:BenchScreen z
question_mark:HelpScreen
ctrl+p:CommandPalette
n:EditorScreen ctrl+o:EditorScreen enter:FileScreen
n:EditorScreen ctrl+g:CalendarKeyScreen
t:TaskPicker
h:RunPicker
m:ConnectionScreen
O:HandoutScreen
b:BuiltInScreen
e:WritingScreen enter escape:ConfirmScreen
i:InspectorScreen
f:ForkScreen
s:ListChooser
A:ArmPicker
q:WholeQuestionScreen
u:AgentScreen
o:BothArmsScreen
v:BranchesScreen home space end c:CompareScreen
P:PresenterScreen
2:TasksScreen i:ImportScreen
2:TasksScreen x:ExportScreen
3:ExperimentsScreen n:NewExperimentScreen
3:ExperimentsScreen a:OtherArmsScreen
3:ExperimentsScreen g:RegradeScreen
3:ExperimentsScreen c:RunsPicker
4:PromptsScreen n:NewOptimisationScreen
4:PromptsScreen j:JudgeFileScreen
4:PromptsScreen s:NameScreen
4:PromptsScreen a:RepliesToRateScreen ctrl+r:RunPicker enter enter:RatingScreen n:NoteScreen
5:LessonsScreen n:MakerScreen enter:TickTasksScreen
5:LessonsScreen enter:BenchScreen 5:LessonsScreen
""".strip().splitlines()


@asynccontextmanager
async def bench_after_a_run(server):
    saved_task()
    server.script = [lambda body: says(WRONG)]
    async with open_bench(server.url, size=(80, 24)) as (pilot, _):
        await pilot.app.workers.wait_for_complete()
        await run_to_end(pilot)
        # A second arm, so that there are branches to compare.
        await pilot.press("a")
        await until(lambda: not pilot.app.bench.view.state.result)
        await run_to_end(pilot)
        yield pilot


async def follow(pilot, route):
    """Yields on each named screen of the route, and then goes back to the bench."""
    app = pilot.app
    for step in route.split():
        key, _, name = step.partition(":")
        app.simulate_key(key)
        await pilot.pause(0)
        await until(lambda name=name: not name or type(app.screen).__name__ == name)
        await until(lambda: app.screen.is_mounted and getattr(app.screen, "shown", True))
        await pilot.pause(0)
        if name:
            yield
    while app.screen is not app.bench:
        await pilot.pause(0)
        app.workers.cancel_node(app.screen)
        await app.screen.dismiss(None)
    await pilot.pause(0)


async def resize(pilot, width, height):
    """Quicker than the pilot's own, which waits for an idle processor."""
    app, size = pilot.app, Size(width, height)
    app.post_message(Resize(size, size))
    await until(lambda: app.size.height == height and app.screen.outer_size == app.size)
    await pilot.pause(0)
    app.screen._compositor.render_strips()
