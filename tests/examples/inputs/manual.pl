#!/usr/bin/env perl
# Holds a page of the manual to what it shows. A block that opens with "```tdl PATH" or "```mlir PATH" must stand in that
# file as it is. In one that opens with "```console", each line after "$ " is run, and must print the lines below it, in
# their order, among any others. Prints how many blocks it has checked.
use strict;
use warnings;

sub text_of {
  open(my $file, '<', $_[0]) or die "cannot read $_[0]\n";
  local $/;
  return <$file>;
}

sub check_session {
  for my $entry (grep { length } split /^\$ /m, $_[0]) {
    my ($command, @shown) = split /\n/, $entry;
    my $printed = qx($command 2>&1);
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
  next unless $path || $kind eq 'console';
  die "$path does not hold:\n$block" if $path && index(text_of($path), $block) < 0;
  check_session($block) unless $path;
  $checked++;
}
print "$checked\n";
