"""A text that grows, and the offsets at which its pages start."""

from pipelines.parsers.structure import marks


class Output:
    def __init__(self) -> None:
        self.length = 0
        self._parts: list[str] = []
        self._pages: list[int] = []
        self._breaks = 0  # pages that start with the next text

    def new_page(self) -> None:
        self._breaks += 1

    def write(self, text: str, separator: str = "\n\n") -> int:
        """Return where the text starts."""
        if not text:
            return self.length
        if self.length:
            self._append(separator)
        if not self._breaks and marks.NEW_PAGE not in text:
            self._append(text)
            return self.length - len(text)
        start, (first, *others) = self.length, text.split(marks.NEW_PAGE)
        self._pages += [start] * self._breaks
        self._breaks = 0
        self._append(first)
        for piece in others:
            self._pages.append(self.length)
            self._append(piece)
        return start

    def finish(self) -> tuple[str, tuple[int, ...]]:
        return "".join(self._parts), (*self._pages, *[self.length] * self._breaks)

    def _append(self, text: str) -> None:
        self._parts.append(text)
        self.length += len(text)
