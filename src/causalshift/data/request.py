"""What the options ask of a source of data."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from causalshift.data.names import is_saved_index, spelling
from causalshift.errors import InputError


@dataclass(frozen=True)
class Request:
    labels: tuple[Hashable, ...] = ()  # the context columns, kept as they are written
    time: Hashable | None = None
    adjust: tuple[Hashable, ...] = ()
    columns: tuple[Hashable, ...] | None = None
    exclude: tuple[Hashable, ...] = ()
    layer: str | None = None

    @property
    def roles(self) -> tuple[Hashable, ...]:
        """The columns that are used, but not as variables."""
        return (*self.labels, *([] if self.time is None else [self.time]), *self.adjust)

    @property
    def named(self) -> tuple[Hashable, ...]:
        return (*self.roles, *(self.columns or ()), *self.exclude)

    def is_label(self, name: Hashable) -> bool:
        return spelling(name) in map(spelling, self.labels)

    def needs(self, name: Hashable) -> bool:
        if spelling(name) in self._excluded:
            return False
        return spelling(name) in self._asked or (self.columns is None and not is_saved_index(name))

    def refuse_layer(self) -> None:
        if self.layer is not None:
            raise InputError("`layer` applies only to AnnData and .h5ad files. Leave it out.")

    @cached_property
    def _asked(self) -> set[str]:
        return {spelling(name) for name in (*self.roles, *(self.columns or ()))}

    @cached_property
    def _excluded(self) -> set[str]:
        return {spelling(name) for name in self.exclude}
