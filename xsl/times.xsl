<?xml version="1.0" encoding="UTF-8"?>
<!-- Times, given in UTC as 2027-01-02T17:04:08.000Z. assets/mediator.js shows them in the reader's time zone. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:date="http://exslt.org/dates-and-times" exclude-result-prefixes="date">

  <xsl:variable name="now" select="string(/screen/@now)"/>
  <xsl:variable name="now-in-seconds" select="date:seconds($now)"/>

  <!-- "3 h ago" or "in 2 d". -->
  <xsl:template name="time">
    <xsl:param name="at"/>
    <xsl:if test="string($at)">
      <xsl:variable name="ahead" select="date:seconds(string($at)) - $now-in-seconds"/>
      <time datetime="{$at}" title="{substring($at, 1, 10)} {substring($at, 12, 8)} UTC" data-relative="">
        <xsl:choose>
          <xsl:when test="$ahead > 0">
            <xsl:text>in </xsl:text>
            <xsl:call-template name="span-of-time"><xsl:with-param name="seconds" select="$ahead"/></xsl:call-template>
          </xsl:when>
          <xsl:when test="$ahead > -60">just now</xsl:when>
          <xsl:otherwise>
            <xsl:call-template name="span-of-time"><xsl:with-param name="seconds" select="-$ahead"/></xsl:call-template>
            <xsl:text> ago</xsl:text>
          </xsl:otherwise>
        </xsl:choose>
      </time>
    </xsl:if>
  </xsl:template>

  <!-- Rounded, so that what is due in two days does not show as one day a moment later. -->
  <xsl:template name="span-of-time">
    <xsl:param name="seconds"/>
    <xsl:choose>
      <xsl:when test="$seconds &lt; 60">under 1 min</xsl:when>
      <xsl:when test="round($seconds div 60) &lt; 60"><xsl:value-of select="round($seconds div 60)"/> min</xsl:when>
      <xsl:when test="round($seconds div 3600) &lt; 24"><xsl:value-of select="round($seconds div 3600)"/> h</xsl:when>
      <xsl:otherwise><xsl:value-of select="round($seconds div 86400)"/> d</xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- "2 Jan 2027, 17:04 UTC". -->
  <xsl:template name="exact-time">
    <xsl:param name="at"/>
    <xsl:if test="string($at)">
      <time datetime="{$at}" title="{substring($at, 1, 10)} {substring($at, 12, 8)} UTC" data-exact="">
        <xsl:value-of select="concat(date:day-in-month(string($at)), ' ', date:month-abbreviation(string($at)), ' ',
                                     substring($at, 1, 4), ', ', substring($at, 12, 5), ' UTC')"/>
      </time>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
