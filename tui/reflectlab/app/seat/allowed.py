"""What a seat may open and do. A screen or an action that is not named here is refused.

Before naming one, make sure that it reads only paths that `permissions()` allows, writes outputs
only with `write_output`, and gets its models only from `live_models`.
"""

from reflectlab.core.permissions import Power

_ACTIONS = {
    # Textual's own
    "App": "bell change_theme focus_next focus_previous",
    "Button": "press",
    "CollapsibleTitle": "toggle_collapsible",
    "CommandPalette": "command_list cursor_down escape",
    "Input": "copy cursor_left cursor_left_word cursor_right cursor_right_word cut delete_left "
    "delete_left_all delete_left_word delete_right delete_right_all delete_right_word end home "
    "paste select_all submit",
    "OptionList": "cursor_down cursor_up first last page_down page_up select",
    "Screen": "copy_text dismiss",
    "Select": "show_overlay",
    "SelectOverlay": "dismiss",
    "TextArea": "copy cursor_down cursor_left cursor_line_end cursor_line_start cursor_page_down "
    "cursor_page_up cursor_right cursor_up cursor_word_left cursor_word_right cut delete_left "
    "delete_line delete_right delete_to_end_of_line delete_to_end_of_line_or_delete_line "
    "delete_to_start_of_line delete_word_left delete_word_right paste redo select_all "
    "select_line undo",
    "ToggleButton": "toggle_button",
    "Tree": "cursor_down cursor_next_sibling cursor_parent cursor_parent_next_sibling "
    "cursor_previous_sibling cursor_up page_down page_up scroll_end scroll_home select_cursor "
    "toggle_expand_all toggle_node",
    "Widget": "page_down page_left page_right page_up scroll_down scroll_end scroll_home "
    "scroll_left scroll_right scroll_up",
    # The app
    "HelpScreen": "",
    "LanguageScreen": "",
    "ReflectApp": "choose_language command_palette first_lesson help lesson_on light_or_dark tab",
    "SeatApp": "help_quit my_work quit upload vote",
    "VoteScreen": "choose",
    "WorkScreen": "",
    # Shared parts
    "ConfirmScreen": "answer",
    "ForkScreen": "model",
    "ListChooser": "",
    "Pane": "scroll_end scroll_home",
    "RowList": "jump move page select",
    "WritingScreen": "leave use verdict",
    # The bench
    "AgentScreen": "use",
    "AnswerPane": "scroll_end",
    "ArmPicker": "choose move",
    "BenchScreen": "both_arms branches choose_agent choose_judges copy_task edit_prompt edit_reply "
    "fork history inspect just_ask more_rounds new_run new_task next_arm next_language pick_arm "
    "pick_task present swap",
    "BothArmsScreen": "",
    "BranchesScreen": "compare mark open",
    "CheckerPane": "scroll_end",
    "CompareScreen": "",
    "FourPanes": "copy enlarge",
    "InspectorScreen": "move wish",
    "Picker": "rows",
    "PresenterScreen": "leave move reveal start_afresh stay turn type vote",
    "ReplyPane": "scroll_end",
    "RunPicker": "",
    "SessionScreen": "guess guess_first move next_arm rewind run start_over step stop "
    "whole_question",
    "TaskPicker": "",
    "WholeQuestionScreen": "",
    # Tasks
    "CalendarKeyScreen": "close use",
    "EditorScreen": "agent calendar leave save",
    "ExportScreen": "close export",
    "FileScreen": "close drop keep",
    "ImportScreen": "close complete import move skip",
    "TaskBrowser": "move",
    "TasksScreen": "delete duplicate edit export import new open recover run search show_all undo",
    # Experiments
    "ArmsForm": "start start_from_tick",
    "ExperimentsScreen": "back compare critics_prompt filter new open_cell other_arms overrule "
    "regrade report stop",
    "NewExperimentScreen": "",
    "OtherArmsScreen": "",
    "ReadPane": "scroll_end",
    "RegradeScreen": "regrade",
    "ResultGrid": "column",
    "RunScreen": "export history resume",
    "RunsPicker": "tick",
    "WatchScreen": "",
    # Prompts
    "JobForm": "choose_run start",
    "JudgeFileScreen": "",
    "Leaderboard": "judges",
    "NameScreen": "",
    "NewOptimisationScreen": "",
    "NoteScreen": "",
    "PromptsScreen": "edit judge new rate save stop",
    "RatingScreen": "export judge move note rate take_back unrated",
    "RepliesToRateScreen": "",
    "ViewsScreen": "back open report view wrapper",
    # Lessons
    "Guide": "act point",
    "LessonsScreen": "language live start",
}
ACTIONS = {owner: frozenset(names.split()) for owner, names in _ACTIONS.items()}
"""By the class that defines them. A screen that is here may be opened."""

_NOT_FOR_A_SEAT = (
    "ClassScreen CollectedScreen JoinScreen LearnerRunScreen PlacePicker TableScreen WorkPicker "
    "MakerScreen SaveHandoutScreen TickTasksScreen WordsScreen Welcome HandoutScreen "
    "ReflectApp.help_quit ReflectApp.make_lesson ReflectApp.quit"
)
NEEDS = {
    **dict.fromkeys(_NOT_FOR_A_SEAT.split(), Power.UNLISTED),
    "BuiltInScreen": Power.SERVERS,
    "ConnectionScreen": Power.SERVERS,
    "InspectorScreen.copy": Power.UNLISTED,
    "ReflectApp.built_in": Power.SERVERS,
    "ReflectApp.open_handout": Power.FILES,
    "ReflectApp.connect": Power.SERVERS,
    "WritingScreen.outside": Power.EDITOR,
}
"""What is refused on purpose, and so which reason a learner is given."""
