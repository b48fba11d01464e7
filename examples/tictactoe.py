"""Write tictactoe.csv: every board at the end of a game that x began, and whether x has won."""

from pathlib import Path

SQUARES = [f"{row} {column}" for row in ("top", "middle", "bottom") for column in ("left", "centre", "right")]
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def has_won(board, player):
    return any(all(board[square] == player for square in line) for line in LINES)


def endings():
    ended, playing = set(), {("blank",) * 9}
    for player in "xoxoxoxox":
        boards = {(*board[:i], player, *board[i + 1 :]) for board in playing for i in range(9) if board[i] == "blank"}
        playing = {board for board in boards if "blank" in board and not has_won(board, player)}
        ended |= boards - playing
    return sorted(ended)


if __name__ == "__main__":
    rows = [(*SQUARES, "x wins"), *((*board, "yes" if has_won(board, "x") else "no") for board in endings())]
    Path(__file__).with_suffix(".csv").write_text("".join(",".join(row) + "\n" for row in rows))
