/* How the program meets the signals that would otherwise end it without a word. */
#pragma once

/* After this, a closed pipe or a limit on file size fails the write, which is reported as any other
 * error. Ctrl-C, SIGTERM and a hang-up discard unfinished outputs, say so, and end the program by
 * that signal, so that a shell loop around it stops too. */
void signals_install(void);
