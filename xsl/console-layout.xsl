<?xml version="1.0" encoding="UTF-8"?>
<!-- What the console's screens share. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="layout.xsl"/>

  <xsl:variable name="in-console" select="boolean(/screen/@admin)"/>

  <xsl:template match="screen" mode="head">
    <xsl:call-template name="stylesheet"><xsl:with-param name="name" select="'console.css'"/></xsl:call-template>
    <xsl:if test="diagram | instance/diagram">
      <xsl:call-template name="stylesheet"><xsl:with-param name="name" select="'diagram.css'"/></xsl:call-template>
    </xsl:if>
  </xsl:template>

  <xsl:template name="console-tabs">
    <nav class="tabs" aria-label="Console">
      <xsl:call-template name="tab-to">
        <xsl:with-param name="href" select="'/console'"/>
        <xsl:with-param name="label" select="'Instances'"/>
      </xsl:call-template>
      <xsl:call-template name="tab-to">
        <xsl:with-param name="href" select="'/console/processes'"/>
        <xsl:with-param name="label" select="'Processes'"/>
      </xsl:call-template>
      <xsl:call-template name="tab-to">
        <xsl:with-param name="href" select="'/guests'"/>
        <xsl:with-param name="label" select="'Guests'"/>
      </xsl:call-template>
      <xsl:call-template name="tab-to">
        <xsl:with-param name="href" select="'/incidents'"/>
        <xsl:with-param name="label" select="'Incidents'"/>
      </xsl:call-template>
      <xsl:call-template name="tab-to">
        <xsl:with-param name="href" select="'/console/health'"/>
        <xsl:with-param name="label" select="'Health'"/>
      </xsl:call-template>
    </nav>
  </xsl:template>

  <xsl:template name="tab-to">
    <xsl:param name="href"/>
    <xsl:param name="label"/>
    <xsl:call-template name="tab">
      <xsl:with-param name="href" select="$href"/>
      <xsl:with-param name="label" select="$label"/>
      <xsl:with-param name="current" select="/screen/@path = $href"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="paging">
    <xsl:call-template name="paging">
      <xsl:with-param name="first" select="@first"/>
      <xsl:with-param name="next" select="@next"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="@*" mode="ago">
    <xsl:call-template name="time"><xsl:with-param name="at" select="string()"/></xsl:call-template>
  </xsl:template>

  <xsl:template match="@*" mode="exact">
    <xsl:call-template name="exact-time"><xsl:with-param name="at" select="string()"/></xsl:call-template>
  </xsl:template>

  <!-- A message may quote data of any length. -->
  <xsl:template match="message | @failure | @cause">
    <xsl:call-template name="sentence">
      <xsl:with-param name="text" select="concat(substring(., 1, 1000), substring('…', 1, string-length() - 1000))"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="@state">
    <xsl:call-template name="state"><xsl:with-param name="state" select="."/></xsl:call-template>
  </xsl:template>

  <xsl:template match="@*" mode="person"><xsl:value-of select="."/></xsl:template>
  <xsl:template match="@*[. = '(guest)' or . = '(guest starter)']" mode="person">Guest</xsl:template>

  <xsl:template match="who[@kind = 'role']">Role <xsl:value-of select="@name"/></xsl:template>
  <xsl:template match="who[@kind = 'agent']"><xsl:value-of select="@name"/></xsl:template>
  <xsl:template match="who[@kind = 'starter']">The starter</xsl:template>
  <xsl:template match="who[@kind = 'guest']">A guest with the link</xsl:template>
  <xsl:template match="who[@kind = 'anyone']">Anyone, without signing in</xsl:template>

  <!-- Attributes, with commas between them. -->
  <xsl:template match="@*" mode="list">
    <xsl:if test="position() > 1">, </xsl:if>
    <xsl:value-of select="."/>
  </xsl:template>

  <xsl:template match="diagram">
    <div class="scroll" tabindex="0" role="region" aria-label="Diagram of {@label}">
      <!-- A wider one would be too small to read, so it scrolls instead. -->
      <xsl:if test="*/@width &lt; 1500"><xsl:attribute name="class">scroll shrinks</xsl:attribute></xsl:if>
      <xsl:copy-of select="*"/>
    </div>
  </xsl:template>

  <!-- The `change` children of the current element. `before` and `after` head the columns. -->
  <xsl:template name="differences">
    <xsl:param name="before" select="'Before'"/>
    <xsl:param name="after" select="'After'"/>
    <xsl:param name="changes" select="change"/>
    <xsl:variable name="had-values" select="$changes/@before"/>
    <xsl:if test="$changes">
      <table class="differences">
        <thead>
          <tr>
            <th scope="col">Field</th>
            <xsl:if test="$had-values"><th scope="col"><xsl:value-of select="$before"/></th></xsl:if>
            <th scope="col"><xsl:value-of select="$after"/></th>
          </tr>
        </thead>
        <tbody>
          <xsl:for-each select="$changes">
            <tr>
              <th scope="row" class="mono"><xsl:apply-templates select="@path"/></th>
              <xsl:if test="$had-values">
                <td><xsl:apply-templates select="." mode="side"><xsl:with-param name="of" select="@before"/></xsl:apply-templates></td>
              </xsl:if>
              <td><xsl:apply-templates select="." mode="side"><xsl:with-param name="of" select="@after"/></xsl:apply-templates></td>
            </tr>
          </xsl:for-each>
        </tbody>
      </table>
    </xsl:if>
    <xsl:if test="@truncated"><p class="muted small">There were more changes than can be listed.</p></xsl:if>
  </xsl:template>

  <!-- A line may break after each slash. -->
  <xsl:template match="@path" name="path">
    <xsl:param name="rest" select="."/>
    <xsl:value-of select="substring-before(concat($rest, '/'), '/')"/>
    <xsl:if test="contains($rest, '/')">
      <xsl:text>/</xsl:text>
      <wbr/>
      <xsl:call-template name="path"><xsl:with-param name="rest" select="substring-after($rest, '/')"/></xsl:call-template>
    </xsl:if>
  </xsl:template>

  <xsl:template name="value" match="change" mode="side">
    <xsl:param name="of"/>
    <xsl:choose>
      <xsl:when test="not($of)"><em class="muted">none</em></xsl:when>
      <xsl:when test="$of = ''"><em class="muted">empty</em></xsl:when>
      <xsl:otherwise><span class="value"><xsl:value-of select="$of"/></span></xsl:otherwise>
    </xsl:choose>
  </xsl:template>
</xsl:stylesheet>
