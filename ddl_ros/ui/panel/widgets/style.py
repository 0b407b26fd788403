"""How the panel looks. It has its own colours, so that the teachers' are legible under any theme."""

INK, MUTED, LINE, PAPER, DESK = "#1f2933", "#616e7c", "#d9dee4", "#ffffff", "#f1f3f6"
ACCENT, GOOD, BAD, WARNING = "#2457c5", "#1b7f46", "#c62828", "#b26a00"
WALL, SELECTION = "#c3cad3", "#d5ccf7"

SHEET = f"""
QWidget {{ color: {INK}; font-size: 13px; }}
#panel {{ background: {DESK}; }}
#card, QTabWidget::pane {{ background: {PAPER}; border: 1px solid {LINE}; border-radius: 8px; }}
QScrollArea, #column {{ background: transparent; border: none; }}
#title {{ font-size: 14px; font-weight: bold; }}
#headline {{ font-size: 17px; font-weight: bold; }}
#hint {{ color: {MUTED}; font-size: 12px; }}
#problems {{ background: #fff4dc; border: 1px solid #e8b85c; border-radius: 8px; padding: 8px; }}
#notice, #refusal {{ background: {PAPER}; border: 1px solid {LINE}; border-radius: 8px; padding: 7px; }}
#refusal {{ background: #fdecea; border-color: #eba5a0; }}

QPushButton {{ background: {PAPER}; border: 1px solid #b8c1cc; border-radius: 6px; padding: 7px 8px; }}
QPushButton:hover {{ background: #eef2f8; }}
QPushButton:pressed {{ background: {LINE}; }}
#main, #good, #bad, #stop {{ color: white; font-weight: bold; border: 1px solid transparent; }}
#main {{ background: {ACCENT}; }}
#good {{ background: {GOOD}; }}
#bad {{ background: #9c4221; }}
#stop {{ background: {BAD}; font-size: 24px; border-radius: 10px; min-width: 240px; min-height: 40px; }}
#main:pressed, #good:pressed, #bad:pressed, #stop:pressed {{ background: {INK}; }}
QPushButton:focus, #main:focus, #good:focus, #bad:focus, #stop:focus {{ border: 1px solid {INK}; }}
QPushButton:disabled, #main:disabled, #good:disabled, #bad:disabled {{
    background: #eceff2; color: #98a2ad; border-color: #e1e5ea;
}}
QLineEdit {{ background: {PAPER}; border: 1px solid #b8c1cc; border-radius: 6px; padding: 5px; }}
QLineEdit:focus {{ border-color: {ACCENT}; }}
QComboBox, QComboBox QAbstractItemView {{ background: {PAPER}; selection-background-color: {ACCENT}; }}
QComboBox {{ padding: 5px; }}
QProgressBar {{ background: #e4e8ed; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}

QTabBar::tab {{ color: {MUTED}; background: none; padding: 5px 12px; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {INK}; border-bottom-color: {ACCENT}; }}
QTableView {{ background: {PAPER}; border: none; }}
QTableView {{ selection-background-color: #dde7fb; selection-color: {INK}; }}
QHeaderView, QHeaderView::section {{ background: {PAPER}; color: {MUTED}; font-size: 12px; border: none; }}
QHeaderView::section {{ border-bottom: 1px solid {LINE}; padding: 3px; }}
QPlainTextEdit {{ background: {DESK}; border: none; border-radius: 6px; font-size: 12px; }}
QScrollBar:vertical {{ background: transparent; width: 10px; }}
QScrollBar::handle:vertical {{ background: {WALL}; border-radius: 3px; min-height: 24px; margin: 2px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
"""
