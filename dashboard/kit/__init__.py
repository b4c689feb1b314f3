"""What every page is built from."""

from dashboard.kit.cache import cached
from dashboard.kit.components import (
    attributes,
    card,
    columns,
    empty,
    icon,
    link_button,
    navigate,
    no_current,
    notice,
    notify,
    progress_bar,
    stats,
    toolbar,
    waiting,
)
from dashboard.kit.controls import (
    labelled,
    multi_select,
    on_click,
    paged,
    preset,
    segmented,
    select,
    switch,
    tabs,
    text_input,
    time_input,
    window_controls,
)
from dashboard.kit.grid import column, grid, grid_rows, model_column
from dashboard.kit.labels import Origin, badge, model_name, origin_of, protocol_badge, provenance_badge
from dashboard.kit.page import Page, Unfinished, default_storm
from dashboard.kit.parts import WINDOW, Chart, Region, Table, export_card, graph
from dashboard.kit.shell import run_label
from dashboard.kit.terms import explained, term
from dashboard.kit.view import ADDRESS, View, current_workspace, held, link
