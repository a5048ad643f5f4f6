AC_PREREQ([2.69])
AC_INIT([perfpipe], [0.2.0])
AC_CONFIG_SRCDIR([src/cmd/tool.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_REQUIRE_AUX_FILE([tap-driver.sh])

AC_PROG_AWK
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing; install the package pkg-config])])

AC_C_BIGENDIAN([AC_MSG_ERROR([perfpipe reads big-endian recordings, but runs on little-endian machines only])], [:], [:], [:])
AC_CHECK_TYPE([__int128], [], [AC_MSG_ERROR([perfpipe needs a 64-bit machine])])

dnl PERFPIPE_MISSING(WHAT, DEBIAN-PACKAGE)
AC_DEFUN([PERFPIPE_MISSING],
  [AC_MSG_ERROR([$1 is missing; install the package $2])])

PKG_CHECK_MODULES([ZSTD], [libzstd >= 1.4], [], [PERFPIPE_MISSING([libzstd], [libzstd-dev])])
PKG_CHECK_MODULES([ZLIB], [zlib], [], [PERFPIPE_MISSING([zlib], [zlib1g-dev])])
PKG_CHECK_MODULES([DEFLATE], [libdeflate], [], [PERFPIPE_MISSING([libdeflate], [libdeflate-dev])])
PKG_CHECK_MODULES([ELF], [libelf], [], [PERFPIPE_MISSING([libelf], [libelf-dev])])
PKG_CHECK_MODULES([DW], [libdw], [], [PERFPIPE_MISSING([libdw], [libdw-dev])])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_CHECK_HEADER([uthash.h], [], [PERFPIPE_MISSING([uthash], [uthash-dev])])
dnl Debian has the first, and Fedora the second.
AC_CHECK_HEADER([libiberty/demangle.h], [],
  [AC_CHECK_HEADERS([demangle.h], [], [PERFPIPE_MISSING([libiberty], [libiberty-dev])])])
AC_CHECK_LIB([iberty], [cplus_demangle], [:], [PERFPIPE_MISSING([libiberty], [libiberty-dev])])

AC_ARG_WITH([bash-completion-dir],
  [AS_HELP_STRING([--with-bash-completion-dir=DIR],
    [where completions go, or "no" for nowhere @<:@DATADIR/bash-completion/completions@:>@])],
  [completiondir=$withval], [completiondir=yes])
AS_IF([test "$completiondir" = yes], [completiondir='${datadir}/bash-completion/completions'])
AM_CONDITIONAL([INSTALL_COMPLETIONS], [test "$completiondir" != no])
AC_SUBST([completiondir])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
