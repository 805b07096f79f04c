#!/usr/bin/env perl
# Holds a page of the manual to what it shows. A block that opens with "```KIND PATH" must stand in that file, but for
# its indentation. In one that opens with "```console", each line after "$ " is run in a copy of examples/manual. It must
# print the lines below it, in their order, among any others; and succeed, if there are none. A block of `.tdl`, or one
# that does not say what it is, must be one of those two. Prints how many blocks it has checked.
use strict;
use warnings;
use Cwd qw(getcwd);
use File::Temp qw(tempdir);

my $folder = tempdir(CLEANUP => 1);
system('cp', glob('examples/manual/*'), $folder) == 0 or die "cannot copy the examples\n";
symlink(getcwd() . "/$_", "$folder/$_") for qw(dialects examples tests);

sub flush_left { return $_[0] =~ s/^ +//mgr; }

sub text_of {
  open(my $file, '<', $_[0]) or die "cannot read $_[0]\n";
  local $/;
  return <$file>;
}

sub check_session {
  for my $entry (grep { length } split /^\$ /m, $_[0]) {
    my ($command, @shown) = split /\n/, $entry;
    my $printed = qx(cd '$folder' && exec 2>&1\n$command);
    die "`$command` fails:\n$printed" if $? && !@shown;
    my @rest = map { s/^\s+//r } split /\n/, $printed;
    for my $line (map { s/^\s+//r } grep { $_ ne '...' } @shown) {
      shift @rest while @rest && $rest[0] ne $line;
      shift @rest // die "`$command` does not print `$line`, but:\n$printed";
    }
  }
}

my ($page, $checked) = (scalar text_of($ARGV[0]), 0);
while ($page =~ /^```(\w*) ?(\S*)\n(.*?)^```$/msg) {
  my ($kind, $path, $block) = ($1, $2, $3);
  die "nothing tests this block:\n$block" if !$path && $kind =~ /^(tdl)?$/;
  next unless $path || $kind eq 'console';
  die "$path does not hold:\n$block" if $path && index(flush_left(text_of($path)), flush_left($block)) < 0;
  check_session($block) unless $path;
  $checked++;
}
print "$checked\n";
