<?xml version="1.0" encoding="UTF-8"?>
<!-- The parts that screens share. Their classes are in assets/mediator.css. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <!-- The badge for the state of an instance. -->
  <xsl:template name="state">
    <xsl:param name="state"/>
    <xsl:choose>
      <xsl:when test="$state = 'running'"><span class="badge info">Running</span></xsl:when>
      <xsl:when test="$state = 'suspended'"><span class="badge warning">Suspended</span></xsl:when>
      <xsl:when test="$state = 'completed'"><span class="badge success">Completed</span></xsl:when>
      <xsl:when test="$state = 'cancelled'"><span class="badge neutral">Cancelled</span></xsl:when>
      <xsl:otherwise><span class="badge danger">Failed</span></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- `kind` is info, success, warning or danger. `text` may be a fragment with markup. -->
  <xsl:template name="notice">
    <xsl:param name="kind" select="'info'"/>
    <xsl:param name="text"/>
    <div class="notice {$kind}" role="status">
      <xsl:if test="$kind = 'danger'"><xsl:attribute name="role">alert</xsl:attribute></xsl:if>
      <xsl:call-template name="icon">
        <xsl:with-param name="name">
          <xsl:choose>
            <xsl:when test="$kind = 'success'">check</xsl:when>
            <xsl:when test="$kind = 'info'">info</xsl:when>
            <xsl:otherwise>alert</xsl:otherwise>
          </xsl:choose>
        </xsl:with-param>
      </xsl:call-template>
      <div><xsl:call-template name="text-or-markup"><xsl:with-param name="value" select="$text"/></xsl:call-template></div>
    </div>
  </xsl:template>

  <!-- What a <problem> or a <setback> says. Only admins can do something with the name of a collection. -->
  <xsl:template match="*" mode="reason">
    <xsl:call-template name="sentence"><xsl:with-param name="text" select="."/></xsl:call-template>
  </xsl:template>

  <xsl:template match="screen[not(@admin)]/*[@code = 'missing-original']" mode="reason">
    <xsl:text>A record that this step needs has been deleted. Ask an administrator how to go on.</xsl:text>
  </xsl:template>

  <!-- Makes a sentence of one of the server's messages, which start in lower case and quote names in backticks. -->
  <xsl:template name="sentence">
    <xsl:param name="text"/>
    <xsl:variable name="first" select="translate(substring($text, 1, 1), 'abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ')"/>
    <xsl:call-template name="quoted-as-code">
      <xsl:with-param name="text" select="concat($first, substring($text, 2))"/>
    </xsl:call-template>
    <xsl:if test="not(contains('.?!', substring($text, string-length($text))))">.</xsl:if>
  </xsl:template>

  <xsl:template name="quoted-as-code">
    <xsl:param name="text"/>
    <xsl:variable name="rest" select="substring-after($text, '`')"/>
    <xsl:choose>
      <xsl:when test="contains($rest, '`')">
        <xsl:value-of select="substring-before($text, '`')"/>
        <code><xsl:value-of select="substring-before($rest, '`')"/></code>
        <xsl:call-template name="quoted-as-code">
          <xsl:with-param name="text" select="substring-after($rest, '`')"/>
        </xsl:call-template>
      </xsl:when>
      <xsl:otherwise><xsl:value-of select="$text"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- For assets/live.js: the stamp of what the screen shows, and a warning for when it cannot be renewed. -->
  <xsl:template name="live">
    <xsl:param name="stamp"/>
    <div id="stale" data-stamp="{$stamp}" hidden="hidden">
      <xsl:call-template name="notice">
        <xsl:with-param name="kind" select="'warning'"/>
        <xsl:with-param name="text">This page may be out of date. <a href="{/screen/@address}">Load it again</a></xsl:with-param>
      </xsl:call-template>
    </div>
  </xsl:template>

  <xsl:template name="size">
    <xsl:param name="bytes"/>
    <xsl:choose>
      <xsl:when test="$bytes >= 1048576"><xsl:value-of select="format-number($bytes div 1048576, '0.#')"/> MB</xsl:when>
      <xsl:when test="$bytes >= 1024"><xsl:value-of select="round($bytes div 1024)"/> KB</xsl:when>
      <xsl:otherwise><xsl:value-of select="$bytes"/> B</xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- What stands in for a list without entries. -->
  <xsl:template name="empty">
    <xsl:param name="title"/>
    <xsl:param name="text"/>
    <xsl:param name="icon" select="'inbox'"/>
    <div class="empty">
      <xsl:call-template name="icon"><xsl:with-param name="name" select="$icon"/></xsl:call-template>
      <p class="empty-title"><xsl:value-of select="$title"/></p>
      <p><xsl:call-template name="text-or-markup"><xsl:with-param name="value" select="$text"/></xsl:call-template></p>
    </div>
  </xsl:template>

  <!-- Nodes of the screen are data, so only their text is shown. -->
  <xsl:template name="text-or-markup" xmlns:exsl="http://exslt.org/common">
    <xsl:param name="value"/>
    <xsl:choose>
      <xsl:when test="exsl:object-type($value) = 'RTF'"><xsl:copy-of select="$value"/></xsl:when>
      <xsl:otherwise><xsl:value-of select="$value"/></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <!-- `first` and `next` are addresses. -->
  <xsl:template name="paging">
    <xsl:param name="first"/>
    <xsl:param name="next"/>
    <xsl:if test="string($first) or string($next)">
      <nav class="paging" aria-label="Pages">
        <xsl:if test="string($first)"><a class="button" href="{$first}">First page</a></xsl:if>
        <xsl:if test="string($next)">
          <a class="button" rel="next" href="{$next}">
            <xsl:text>Next page</xsl:text>
            <xsl:call-template name="icon"><xsl:with-param name="name" select="'arrow-right'"/></xsl:call-template>
          </a>
        </xsl:if>
      </nav>
    </xsl:if>
  </xsl:template>

  <!-- A form of one button. `confirm` is a question to ask first, and `back` an address to return to. -->
  <xsl:template name="post-button">
    <xsl:param name="action"/>
    <xsl:param name="label"/>
    <xsl:param name="class"/>
    <xsl:param name="confirm"/>
    <xsl:param name="back"/>
    <form class="inline" method="post" action="{$action}">
      <xsl:if test="string($confirm)">
        <xsl:attribute name="data-confirm"><xsl:value-of select="$confirm"/></xsl:attribute>
      </xsl:if>
      <xsl:if test="string($back)"><input type="hidden" name="back" value="{$back}"/></xsl:if>
      <button class="{normalize-space(concat('button ', $class))}">
        <xsl:call-template name="text-or-markup"><xsl:with-param name="value" select="$label"/></xsl:call-template>
      </button>
    </form>
  </xsl:template>

  <!-- A link of the navigation, or of <nav class="tabs">. -->
  <xsl:template name="tab">
    <xsl:param name="href"/>
    <xsl:param name="label"/>
    <xsl:param name="current" select="false()"/>
    <a href="{$href}">
      <xsl:if test="$current"><xsl:attribute name="aria-current">page</xsl:attribute></xsl:if>
      <xsl:value-of select="$label"/>
    </a>
  </xsl:template>
</xsl:stylesheet>
